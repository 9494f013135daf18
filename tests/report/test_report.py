import html
import json
import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace
from sklearn.metrics import confusion_matrix

from gmdh_compile.compiler.lowering import lower
from gmdh_compile.compiler.targets.equations import equations
from gmdh_compile.fitting import fit
from gmdh_compile.network.graph import Head
from gmdh_compile.report.charts import Axis
from gmdh_compile.report.page import render_report
from gmdh_compile.scoring import score_table
from gmdh_compile.tables.frames import as_table
from gmdh_compile.training.classic import Classic
from gmdh_compile.training.preparation import Roles
from gmdh_compile.training.splits import held_out
from gmdh_compile.verify.results import Check, Verification
from tests.support.engines import need_program
from tests.support.networks import model_of, random_model, random_rows, table_of

PASSED = Check("python", "float64", "model.py", "Python 3", "passed", "", 0.0, None, 12_300, 2e-6)
VERIFIED = Verification((PASSED,), 10, 10, 5)
AWKWARD = ["<script>alert(1)</script>", '"><img src=x>', "$x^{2$ {{ 7*7 }} &lt;", "温度 °C", "long " * 40 + "name"]

# Loads the report in a frame, as it is, and writes down what the browser made of it.
PROBE = """<iframe src="report.html" width="1200" height="900"></iframe><pre id="found"></pre><script>
onload = () => {
  const page = frames[0].document, all = selector => [...page.querySelectorAll(selector)];
  const box = element => element.getBoundingClientRect();
  const boxes = all(".network rect").map(box);
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  found.textContent = JSON.stringify({
    headings: all("h1, h3").map(element => element.textContent),
    labels: all(".matrix th[scope=row]").map(element => element.textContent),
    equations: page.querySelector("pre").textContent,
    foreign: all("script, img, link, iframe, [src]").length,
    sideways: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    neurons: all(".neuron").length,
    overlaps: boxes.filter((a, k) => boxes.slice(0, k).some(b => meet(a, b))).length,
    spills: all(".neuron").filter(g => box(g.querySelector("text")).width > box(g.querySelector("rect")).width).length,
    smallest_text: Math.min(...all(".network text").map(text => box(text).height)),
    flat: all("figure svg, figure .bars").filter(chart => box(chart).height < 10).length,
  });
};
</script>"""


def frame(rows=600, classes=0, names=("a", "b", "group", "y"), labels=None):
    rng = np.random.default_rng(0)
    a, b, group = rng.uniform(0, 10, rows), rng.uniform(-1, 1, rows), rng.choice(["p", "q"], rows)
    y = a * a + 20 * b + 10 * (group == "q") + rng.normal(0, 1, rows)
    if classes:
        labels = labels or [f"k{k:02}" for k in range(classes)]
        y = np.array(labels)[y.argsort().argsort() * classes // rows]
    return pd.DataFrame(dict(zip(names, (a, b, group, y), strict=True)))


def trained(data, **options):
    method = Classic(max_layers=2, connections="any")
    options = {"holdout_fraction": 0.2, "importances": True} | options
    return fit(as_table(data), Roles(data.columns[-1]), method, **options).model


def page(model, data, verification=VERIFIED):
    return render_report(model, as_table(data), verification).decode()


def text_of(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page.partition("<body>")[2])).split())


@pytest.fixture
def browser(tmp_path):
    def browse(content):
        (tmp_path / "report.html").write_text(content, encoding="utf-8")
        (tmp_path / "probe.html").write_text(PROBE)
        flags = "--headless --no-sandbox --disable-background-networking --allow-file-access-from-files --dump-dom"
        command = [need_program("chromium"), *flags.split(), f"--user-data-dir={tmp_path / 'profile'}"]
        dom = subprocess.run([*command, (tmp_path / "probe.html").as_uri()], capture_output=True, timeout=120).stdout
        return json.loads(html.unescape(re.search(r'<pre id="found">(.*?)</pre>', dom.decode(), re.S)[1]))

    return browse


def test_a_regression_has_every_part():
    data = frame()
    model = trained(data)
    content = render_report(model, as_table(data)).decode()
    text, evaluation = text_of(content), model.training.evaluation
    for part in ("Predicted against actual", "Residuals", "Error by layer", "Column importance", "N1", "model", "kB"):
        assert part in text
    assert f"RMSE {evaluation.metrics['rmse']:#.4g} {evaluation.baseline['rmse']:#.4g} lower" in text
    assert "The charts use 120 held-out rows." in text
    assert content.partition('class="dots')[2].partition("</g>")[0].count("<circle") == 120
    assert re.search(r"python fresh export Python \S+ passed", text)
    assert not re.search(r"https?:|src=|url\(|\bnan\b", content)


@pytest.mark.parametrize("classes", [2, 10])
def test_the_confusion_matrix_is_that_of_the_held_out_rows(classes):
    data = frame(classes=classes)
    model = trained(data)
    content = page(model, data)
    held = data[held_out(np.arange(len(data)), model.training.evaluation.holdout)]
    labels = np.array(model.network.target.labels)
    expected = confusion_matrix(held["y"], labels[score_table(lower(model.network), as_table(held)).classes])
    assert [int(count) for count in re.findall(r'%">(\d+)</td>', content)] == expected.ravel().tolist()
    assert "ROC curve" in content and "Calibration" in content


def test_rows_are_called_held_out_only_when_fit_held_them_out():
    data = frame()
    model, edited = trained(data), data.copy()
    edited.loc[0, "a"] += 1
    assert "use 120 held-out rows" in page(model, data[["y", "group", "b", "a"]])
    for other in (edited, data[::-1]):
        assert "use 600 supplied rows" in page(model, other)
    for options in ({"all_rows": True}, {"holdout_fraction": 0}):
        assert "use 600 training rows" in page(trained(data, **options), data)


def test_a_table_without_the_target_gets_no_error_charts():
    data = frame()
    text = text_of(page(trained(data), data.drop(columns="y")))
    assert "None has a usable value of 'y'" in text
    assert "Residuals" not in text and "Column importance" in text


def test_a_large_table_is_sampled_the_same_way_each_time_and_says_so():
    data = frame(30_000)
    model = trained(data)
    content = page(model, data)
    assert re.search(r"use [45],\d\d\d held-out rows, from a seeded sample of the table's 30,000", text_of(content))
    assert page(model, data) == content


def test_an_effect_is_the_models_own():
    data = frame()
    text = text_of(page(trained(data), data))
    p, q = map(float, re.search(r"group p (\S+) q (\S+) y, above or below", text).groups())
    assert q - p == pytest.approx(10, abs=2.5)


def test_a_failed_check_is_prominent():
    data, failed = frame(), replace(PASSED, status="failed", reason="row 7 gives <1>")
    text = text_of(page(trained(data), data, replace(VERIFIED, checks=(PASSED, failed))))
    assert "Failed 1 of 2 checks passed" in text and "row 7 gives <1>" in text


@pytest.mark.parametrize(("rows", "classes"), [(1, 0), (1, 2), (600, 30)])
def test_odd_sizes_draw(rows, classes):
    data = frame(classes=classes)
    content = page(trained(data), data[:rows])
    assert "Column importance" in content and not re.search(r"\bnan\b", content)
    assert ("(others)" in content) == (classes > 20)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("scale", "shift"), [(1e-80, 0), (1e80, 0), (1, 1e15), (-1e-3, 0)])
def test_any_units_draw(scale, shift):
    data = frame()
    data[["a", "y"]] = data[["a", "y"]] * scale + shift
    model = trained(data)
    for rows in (data, data[:1], data.assign(a=np.inf, b=np.nan, group="new")):
        content = page(model, rows)
        assert "Residuals" in content and not re.search(r"\b(nan|inf)\b", content)


def test_a_constant_model_draws():
    model = random_model(0)
    constant = model_of(replace(model.network, head=Head((), ((),), (50.0,), "none", None)))
    assert "no neurons" in render_report(constant, table_of(random_rows(model, 0)), VERIFIED).decode()


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ((0, 1), "0 0.2 0.4 0.6 0.8 1.0"),
        ((1990, 2021), "1990 1995 2000 2005 2010 2015 2020"),
        ((-20_000, 510_000), "0 100k 200k 300k 400k 500k"),
        ((1e-6, 5.2e-6), "1e-06 2e-06 3e-06 4e-06 5e-06"),
        ((5, 5), "4.6 4.8 5.0 5.2 5.4"),
    ],
)
def test_ticks_are_round(values, labels):
    assert [label for _, label in Axis("", values, (0, 100)).ticks] == labels.split()


def test_users_text_stays_text_in_a_browser(browser):
    data = frame(classes=5, names=AWKWARD[1:], labels=AWKWARD)
    model = trained(data)
    found = browser(page(model, data))
    assert {f"Model of {AWKWARD[-1]}", *AWKWARD[1:3]} <= set(found["headings"])
    assert found["labels"] == sorted(AWKWARD)
    assert found["equations"] == equations(model)
    assert (found["foreign"], found["sideways"], found["flat"]) == (0, 0, 0)


def test_128_neurons_are_legible_in_a_browser(browser):
    model = random_model(1, neurons=128, numbers=12)
    found = browser(render_report(model, table_of(random_rows(model, 0)), VERIFIED).decode())
    assert (found["neurons"], found["overlaps"], found["spills"], found["sideways"]) == (128, 0, 0, 0)
    assert found["smallest_text"] >= 10
