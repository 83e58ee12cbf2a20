import numpy as np
from scipy.sparse import csr_array

import rlsupport as rl
from rlsupport.experiments.transfer import compute_auc, find_harmed_cells, score_misfit


def test_cell_is_harmed_only_if_choice_is_worse_than_random():
    q_star = np.tile([0.0, 3, 4, 5], (5, 1))  # a random action is worth 3
    table = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [1, 0, 0, 1], [np.nan] * 4, [1, 0, 0, 0]])
    assert find_harmed_cells(table, q_star).tolist() == [True, False, True, False]


def test_auc_counts_ties_as_half():
    assert compute_auc(np.array([3, 5, 1, 3]), np.array([True, True, False, False])) == 3.5 / 4
    assert compute_auc(np.array([3, 5]), np.array([False, False])) == 0.5


def test_misfit_matches_hand_calculation():
    dictionary = rl.Dictionary([[2, 0], [0, 2]], np.zeros((2, 4)))
    scores = score_misfit(dictionary, np.array([[3.0, 4], [0, 0], [1, 1]]), csr_array([[0.0, 4], [0, 0], [0, 0]]))
    assert scores["reconstruction error"].tolist() == [3, 0]
    assert scores["distance to the nearest atom"].tolist() == [0.4, 2]
