"""Paper A's equations, one function each. `q` and `policy` are one state's row unless they say otherwise."""

import math

import numpy as np

from rlsupport._compiler.decorators import compiled
from rlsupport._utils.arrays import FloatArray, IntArray
from rlsupport.temperature.exponential import exp


@compiled
def boltzmann(q: FloatArray, temperature: float, policy: FloatArray) -> None:
    """Eq. A1: fill `policy` with P(a|s).

    Parameters
    ----------
    q : ndarray of shape (n_actions,)
        One state's preferences.
    temperature : float
        That state's T, above 0.
    policy : ndarray of shape (n_actions,)
        The output, which is overwritten.
    """
    maximum, total = q[0], 0.0
    for a in range(len(q)):
        maximum = max(maximum, q[a])
    for a in range(len(q)):
        policy[a] = exp((q[a] - maximum) / temperature)  # the shift prevents overflow
        total += policy[a]
    for a in range(len(q)):
        policy[a] /= total


def outcome_probability(outcome_given_action: FloatArray, policy: FloatArray, presence: FloatArray) -> float:
    """Eqs. A2 and A3: P(g) or P(u), from whole tables of P(outcome|a,s), P(a|s) and P(s).

    Parameters
    ----------
    outcome_given_action : ndarray of shape (n_observations, n_actions)
        P(g|a,s) or P(u|a,s).
    policy : ndarray of shape (n_observations, n_actions)
        P(a|s).
    presence : ndarray of shape (n_observations,)
        P(s).

    Returns
    -------
    float
        P(g) or P(u).
    """
    return float(np.sum(outcome_given_action * policy * presence[:, None]))


def likelihood(success: float, failure: float) -> float:
    """Eq. A4: L, from P(g) and P(u).

    Parameters
    ----------
    success : float
        P(g).
    failure : float
        P(u).

    Returns
    -------
    float
        L.
    """
    return success * (1 - failure)


def log_likelihood(success: float, failure: float) -> float:
    """Eq. A5: the logarithm of L.

    Parameters
    ----------
    success : float
        P(g).
    failure : float
        P(u).

    Returns
    -------
    float
        ln L.
    """
    return math.log(success) + math.log(1 - failure)


@compiled
def temperature_update(temperature: float, eta: float, gradient: float, floor: float, ceiling: float) -> float:
    """Eq. A6, kept within bounds.

    Parameters
    ----------
    temperature : float
        That state's T, above 0.
    eta : float
        Eq. A10's step size.
    gradient : float
        Eq. A7's gradient.
    floor : float
        The lower bound on the result.
    ceiling : float
        The upper bound on the result.

    Returns
    -------
    float
        The new T.
    """
    return min(max(temperature + eta * gradient, floor), ceiling)


@compiled
def log_slope(q: FloatArray, policy: FloatArray, temperature: float, action: int) -> float:
    """d ln P(action|s) / dT: the mean of q less this action's q, over T squared.

    Parameters
    ----------
    q : ndarray of shape (n_actions,)
        One state's preferences.
    policy : ndarray of shape (n_actions,)
        That state's P(a|s).
    temperature : float
        That state's T, above 0.
    action : int
        The action, from 0.

    Returns
    -------
    float
        The derivative.
    """
    difference = 0.0
    for a in range(len(q)):
        difference += policy[a] * (q[a] - q[action])  # subtracting first keeps tiny values accurate
    return difference / temperature**2


@compiled
def outcome_weight(given_success: float, given_failure: float, failure: float) -> float:
    """The first brace of eq. A7, times P(a|s). Takes P(a,s|g), P(a,s|u) and P(u).

    Parameters
    ----------
    given_success : float
        P(a,s|g).
    given_failure : float
        P(a,s|u).
    failure : float
        P(u), below 1.

    Returns
    -------
    float
        The action's weight in the gradient.
    """
    return given_success - given_failure * failure / (1 - failure)


@compiled
def temperature_gradient(
    q: FloatArray,
    policy: FloatArray,
    temperature: float,
    given_success: FloatArray,
    given_failure: FloatArray,
    failure: float,
) -> float:
    """Eq. A7, with the P(a|s) of its two braces cancelled.

    Parameters
    ----------
    q : ndarray of shape (n_actions,)
        One state's preferences.
    policy : ndarray of shape (n_actions,)
        That state's P(a|s).
    temperature : float
        That state's T, above 0.
    given_success : ndarray of shape (n_actions,)
        P(a,s|g).
    given_failure : ndarray of shape (n_actions,)
        P(a,s|u).
    failure : float
        P(u), below 1.

    Returns
    -------
    float
        The derivative of the log-likelihood with respect to T.
    """
    gradient = 0.0
    for a in range(len(q)):
        weight = outcome_weight(given_success[a], given_failure[a], failure)
        gradient += weight * log_slope(q, policy, temperature, a)
    return gradient


@compiled
def choice_share(choices: float, steps: float) -> float:
    """Eq. A8: P(a,s|outcome), from how often a was chosen in s among all steps with that outcome.

    Parameters
    ----------
    choices : float
        N(a, s, outcome).
    steps : float
        N(outcome).

    Returns
    -------
    float
        The share, or 0 if no step had that outcome.
    """
    return choices / steps if steps > 0 else 0.0


@compiled
def failure_share(success_steps: float, failure_steps: float) -> float:
    """Eq. A9: P(u), the share of steps that belonged to failed episodes.

    Parameters
    ----------
    success_steps : float
        N(g).
    failure_steps : float
        N(u).

    Returns
    -------
    float
        P(u).
    """
    return failure_steps / (success_steps + failure_steps)


@compiled
def step_size(q: FloatArray, policy: FloatArray, temperature: float) -> float:
    """Eq. A10: eta. It is 0 where T has no measurable effect, which leaves T alone.

    Parameters
    ----------
    q : ndarray of shape (n_actions,)
        One state's preferences.
    policy : ndarray of shape (n_actions,)
        That state's P(a|s).
    temperature : float
        That state's T, above 0.

    Returns
    -------
    float
        Eta, or 0 if the denominator is below 1e-12.
    """
    sensitivity = 0.0
    for a in range(len(q)):
        sensitivity += abs(policy[a] * log_slope(q, policy, temperature, a))
    return 1 / sensitivity if sensitivity >= 1e-12 else 0.0


@compiled
def gated(probability: float, temperature: float) -> bool:
    """Eq. A11's condition: the action is still dominant, though its cell's temperature is high.

    Parameters
    ----------
    probability : float
        P(a|s) of the action taken.
    temperature : float
        That state's T, above 0.

    Returns
    -------
    bool
        Whether the step earns no credit.
    """
    return probability > 0.7 and temperature > 1.0


@compiled
def share_profit(
    q: FloatArray, policy: FloatArray, temperature: FloatArray, steps: IntArray, reward: float, decay: float
) -> None:
    """Eq. A11, on whole tables: add f_n to q for each (cell, action) in `steps`, from the last one (n = 0) back.

    Parameters
    ----------
    q : ndarray of shape (n_observations, n_actions)
        The preferences, which are updated in place.
    policy : ndarray of shape (n_observations, n_actions)
        P(a|s), for the gate.
    temperature : ndarray of shape (n_observations,)
        T, for the gate.
    steps : ndarray of shape (n_steps, 2)
        Each step's cell and action, first step first.
    reward : float
        f_0.
    decay : float
        R.
    """
    credit = reward
    for n in range(len(steps)):
        cell, action = steps[len(steps) - 1 - n]
        if n > 0 and gated(policy[cell, action], temperature[cell]):
            break  # f_n = 0, and so is the credit of every earlier step
        q[cell, action] += credit
        credit *= decay
