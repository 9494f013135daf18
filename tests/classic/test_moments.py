"""Moments and elimination against NumPy's SVD on the explicit design."""

import numpy as np
import pytest

from gmdh_compile.training.moments import QUADRATIC, pair_moments, pairs

CUBIC = (*QUADRATIC, (3, 0), (0, 3), (2, 1), (1, 2))
ROWS = 9000


def explicit(pool, members, design):
    return np.column_stack([np.prod(pool[members] ** np.array(term)[:, None], axis=0) for term in design])


def lstsq(design, responses, weight):
    root = np.sqrt(weight)[:, None]
    return np.linalg.lstsq(design * root, responses.T * root, rcond=1e-10)[0]


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    pool = rng.normal(size=(6, ROWS))
    return pool, np.array([pool[0] * pool[1], np.sin(pool[2])]) + rng.normal(size=(2, ROWS)), rng.uniform(0.1, 3, ROWS)


@pytest.mark.parametrize("design", [QUADRATIC, CUBIC, ((0, 0), (1, -1)), ((0, 0), (-1, 1))])
@pytest.mark.parametrize("leading", [None, 2])
@pytest.mark.parametrize("weighted", [False, True])
def test_coefficients_equal_lstsq(rows, design, leading, weighted):
    pool, responses, weight = rows
    pool = pool if len(design) > 2 else pool + 9
    members = pairs(len(pool), leading)
    moments = pair_moments(pool, responses, weight if weighted else None, (design,), leading)
    found = moments.normal_equations(members, design).solve()
    assert members.shape[1] == (9 if leading else 15)
    for k, pair in enumerate(members.T):
        expected = lstsq(explicit(pool, pair, design), responses, weight if weighted else np.ones(ROWS))
        np.testing.assert_allclose(found[..., k], expected, atol=1e-10)


@pytest.mark.parametrize("n_rows", [4, ROWS])
def test_singular_designs_have_the_fit_of_lstsq_with_fewer_terms(rows, n_rows):
    (x, z, *_), responses, weight = (part[..., :n_rows] for part in rows)
    pool = np.array([x, x, 3 - 2 * x, x * x, z > 0, z <= 0, z > 1, np.sign(x), 0 * x, 0 * x + 0.7])
    members = pairs(len(pool))
    found = pair_moments(pool, responses, weight).normal_equations(members).solve()
    for k, pair in enumerate(members.T):
        design, kept = explicit(pool, pair, QUADRATIC), found[:, 0, k] != 0
        assert kept.sum() == np.linalg.matrix_rank(design) < 6
        np.testing.assert_allclose(design @ found[..., k], design @ lstsq(design, responses, weight), atol=1e-8)
        np.testing.assert_allclose(found[kept, :, k], lstsq(design[:, kept], responses, weight), rtol=1e-6, atol=1e-9)


def test_blocks_add_up_and_give_the_error_on_other_rows(rows):
    pool, responses, weight = rows
    parts = [slice(0, 0), slice(0, 10), slice(10, 7000), slice(7000, None)]
    *training, control = (pair_moments(pool[:, part], responses[:, part], weight[part]) for part in parts)
    members = pairs(len(pool))
    found = (training[0] + training[1] + training[2]).normal_equations(members).solve()
    errors = control.squares[:, None] - control.normal_equations(members).gain(found)
    for k, pair in enumerate(members.T):
        design = explicit(pool, pair, QUADRATIC)
        expected = lstsq(design[:7000], responses[:, :7000], weight[:7000])
        np.testing.assert_allclose(errors[:, k], (responses - (design @ expected).T)[:, 7000:] ** 2 @ weight[7000:])


def test_single_precision_pool_with_a_ridge(rows):
    pool, responses, weight = rows
    members = pairs(len(pool))
    found = pair_moments(pool.astype(np.float32), responses, weight).normal_equations(members).solve(ridge=500.0)
    design = explicit(pool, members[:, 0], QUADRATIC)
    expected = np.linalg.solve(design.T * weight @ design + 500 * np.eye(6), design.T * weight @ responses.T)
    np.testing.assert_allclose(found[..., 0], expected, atol=1e-5)
