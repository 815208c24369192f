"""Kriging, with its usual settings, on the periodic hills: RANS for every geometry and DNS for eight.

    python -m benchmarks.kriging_hills HILLS.npz

The file holds `params` (cases, 3), and `u_rans` and `u_dns` (cases, cells) on meshes of one topology.
DNS by Xiao, Wu, Laizet and Duan (2020); RANS by R. McConkey.
"""

import sys

import numpy as np

from flamelens.analysis.errors import interval_width
from flamelens.analysis.learning_curve import spread_order
from flamelens.models.kriging.emulator import FusedEmulator
from flamelens.trainers.kriging.emulators import Snapshots, fit_emulator, fit_fusion

DNS_RUNS = 8


def main():
    hills = np.load(sys.argv[1])
    designs, rans, dns = (hills[name].astype(float) for name in ("params", "u_rans", "u_dns"))
    designs = (designs - designs.min(axis=0)) / np.ptp(designs, axis=0)
    areas = np.ones(rans.shape[1])
    low = fit_emulator(Snapshots(designs, rans, areas))
    rows = []
    for first in range(len(designs)):
        seen, unseen = np.split(spread_order(designs, first), [DNS_RUNS])
        data = Snapshots(designs[seen], dns[seen], areas)
        high = fit_emulator(data)
        fused = FusedEmulator(low, high, fit_fusion(data, high, low, np.asarray), np.asarray)
        own, both = ([model.estimate(point) for point in designs[unseen]] for model in (high, fused))
        misses = np.abs(
            [rans[unseen], [each.mean for each in own], [each.mean for each in both]] - dns[unseen]
        )
        errors = (np.linalg.norm(misses, axis=-1) / np.linalg.norm(dns[unseen], axis=-1)).mean(axis=1)
        rows.append([*errors, np.mean(misses[2] <= interval_width() * np.array([each.std for each in both]))])
    print(f"Over {len(rows)} well-spread choices of DNS runs, in %: mean (least to most)")
    names = ("RANS, relative L2", "DNS only", "Both", "Coverage of the 90 % interval")
    for name, column in zip(names, 100 * np.transpose(rows), strict=True):
        print(f"{name}: {column.mean():.1f} ({column.min():.1f} to {column.max():.1f})")


if __name__ == "__main__":
    main()
