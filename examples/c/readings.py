"""Print a synthetic calibration table: a pressure sensor whose response bends, drifts with heat and varies by lot."""

import random

GAINS = {"A": 1.0, "B": 1.04, "C": 0.97}

random.seed(0)
print("counts,temperature,lot,pressure")
for _ in range(600):
    pressure, temperature, lot = random.uniform(20, 200), random.uniform(-20, 85), random.choice("ABC")
    counts = GAINS[lot] * (300 + 20 * pressure - 0.015 * pressure**2) * (1 - 0.0015 * (temperature - 25))
    print(f"{round(random.gauss(counts, 2))},{temperature:.2f},{lot},{pressure:.3f}")
