"""Classic GMDH on the survival of the 2,201 people aboard the Titanic.

    python examples/titanic.py          fits the network and prints it
    python examples/titanic.py FILE     also saves the table, as examples/titanic.csv was made

The table is rebuilt from the counts in the data set `Titanic` of R's package datasets. They come from
R. J. MacG. Dawson, "The 'Unusual Episode' Data Revisited", Journal of Statistics Education 3(3), 1995.
"""

import csv
import sys

from gmdh_compile import ClassicGMDHClassifier

COLUMNS = ("Class", "Sex", "Age", "Survived")
# The numbers who died and who survived.
COUNTS = {
    ("First", "Male", "Child"): (0, 5),
    ("First", "Male", "Adult"): (118, 57),
    ("First", "Female", "Child"): (0, 1),
    ("First", "Female", "Adult"): (4, 140),
    ("Second", "Male", "Child"): (0, 11),
    ("Second", "Male", "Adult"): (154, 14),
    ("Second", "Female", "Child"): (0, 13),
    ("Second", "Female", "Adult"): (13, 80),
    ("Third", "Male", "Child"): (35, 13),
    ("Third", "Male", "Adult"): (387, 75),
    ("Third", "Female", "Child"): (17, 14),
    ("Third", "Female", "Adult"): (89, 76),
    ("Crew", "Male", "Adult"): (670, 192),
    ("Crew", "Female", "Adult"): (3, 20),
}


def people():
    for group, (died, survived) in COUNTS.items():
        yield from [(*group, "No")] * died + [(*group, "Yes")] * survived


def main():
    if sys.argv[1:]:
        with open(sys.argv[1], "w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([COLUMNS, *people()])

    X = {name: list(values) for name, values in zip(COLUMNS, zip(*people(), strict=True), strict=True)}
    y = X.pop("Survived")
    model = ClassicGMDHClassifier().fit(X, y)
    print(model.equations(digits=4))
    print(f"\nRight for {model.score(X, y):.1%} of the training rows.")


if __name__ == "__main__":
    main()
