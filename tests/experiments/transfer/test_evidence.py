from dataclasses import replace

import numpy as np
import pytest

import rlsupport as rl
from rlsupport.experiments.transfer import CLAIMS, collect_evidence, measure_claim, measure_controls
from rlsupport.experiments.transfer.evidence import PROBE_CELLS, find_central_members, shuffle_tiles

SETTINGS = rl.TransferExperiment(run_count=4, group_size=2, episodes=5, lam=10, first_seed=1000)


@pytest.fixture(scope="module")
def evidence():
    return collect_evidence(SETTINGS)


@pytest.mark.parametrize("overwrite", [True, False])
def test_effect_equals_geometric_ratio_of_experiment_results(evidence, overwrite):
    results = rl.run_experiment(replace(SETTINGS, overwrite=overwrite))
    costs = results.pivot_table("excess_cost", "seed", "method")
    effect = measure_claim(evidence, "TB5", overwrite=overwrite)["excess cost, k-means / ten"]
    assert effect.estimate == pytest.approx((costs["k-means"] / costs["10 sources"]).prod() ** (1 / 4))


@pytest.mark.parametrize("claim_id", CLAIMS)
def test_every_claimed_criterion_has_effect_and_control(evidence, claim_id):
    claim = CLAIMS[claim_id]
    effects, controls = measure_claim(evidence, claim_id), measure_controls(evidence, claim_id)
    assert set(effects) == set(claim.criteria)
    assert set(controls) >= {*claim.observation, *claim.explanation}
    assert np.isfinite([effect.estimate for effect in [*effects.values(), *controls.values()]]).all()


def test_planted_atoms_do_no_harm(evidence):
    assert evidence.query("method == 'probes of planted atoms'")["harmed_count"].tolist() == [0] * 4


def test_shuffled_tiles_keep_every_probe_patch():
    maze = rl.CostMaze.random(0)
    before, after = (rl.patches(each)[PROBE_CELLS].tolist() for each in (maze, shuffle_tiles(maze, 0)))
    assert before != after and sorted(before) == sorted(after)


def test_central_member_is_nearest_to_centre():
    atoms = np.array([[0.0], [10], [1], [5], [13]])
    assert find_central_members(atoms, np.array([[2.0], [12]]), np.array([0, 1, 0, 0, 1])).tolist() == [2, 4]


def test_collect_evidence_rejects_fixed_maze_and_incomplete_group(target):
    with pytest.raises(ValueError, match="maze must be None"):
        collect_evidence(replace(SETTINGS, maze=target))
    with pytest.raises(ValueError, match=r"run_count \(3\)"):
        collect_evidence(replace(SETTINGS, run_count=3))


def test_measure_claim_rejects_missing_mode_and_controls():
    evidence = collect_evidence(replace(SETTINGS, run_count=2), controls=False)
    with pytest.raises(ValueError, match="controls=True"):
        measure_claim(evidence, "TB1", overwrite=False)
    with pytest.raises(ValueError, match="controls=True"):
        measure_controls(evidence, "TB1")
