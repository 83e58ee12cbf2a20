"""Both learners in JAX, in the fastest form that we found, at their default settings.

They get every advantage: single precision, one 32-bit draw a step made outside the loop, and for a
slippery floor the plain table with the move replaced, where rlsupport reads a general table of outcomes.
"""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

import rlsupport as rl

ALPHA, EPSILON = 0.1, 0.1
UNCHECKED = {"mode": "promise_in_bounds"}


def apply_slip(action: Array, draw: Array, slip: float) -> Array:
    """The move that happens. It uses the lowest 12 bits of the draw."""
    return jnp.where(draw & 1023 < round(slip * 1024), (draw >> 10 & 3).astype(jnp.int32), action) if slip else action


def build_q_learning(
    task: rl.Task, slip: float, seed_count: int, total_steps: int, form: str
) -> Callable[[], np.ndarray]:
    """A compiled function that returns each seed's number of successes."""
    next_state, reward = jnp.asarray(task.next_state, jnp.int32), jnp.asarray(task.reward, jnp.float32)
    ended = jnp.asarray(task.ending > 0)
    # Row m of `chosen` lists the actions whose bits are set in m, repeated to 12 = lcm(1, 2, 3, 4).
    chosen = jnp.asarray([np.resize([a for a in range(4) if m >> a & 1] or [0], 12) for m in range(16)], jnp.int32)

    def step(carry: Any, draws: Any) -> Any:
        q, row, state, step_count, successes = carry
        explore, pick, draw = draws
        ties = jnp.sum((row == row.max()) * jnp.array([1, 2, 4, 8]))
        action = chosen[jnp.where(explore, 15, ties), pick]
        move = apply_slip(action, draw, slip)
        new_state = next_state[state, move]
        target = reward[state, move] + task.discount * q[new_state].max() * ~ended[new_state]
        q = q.at[state, action].set(row[action] + ALPHA * (target - row[action]), **UNCHECKED)
        is_over = ended[new_state] | (step_count + 1 == task.cap)
        state = jnp.where(is_over, task.start, new_state)
        return (q, q[state], state, jnp.where(is_over, 0, step_count + 1), successes + ended[new_state]), None

    def run(key: Array) -> Array:
        draw = jax.random.bits(key, (total_steps,))
        draws = draw < np.uint32(EPSILON * 2**32), ((draw >> 12) % 12).astype(jnp.int32), draw
        q = jnp.zeros(task.shape, jnp.float32)
        return lax.scan(step, (q, q[0], task.start, 0, 0), draws)[0][-1]

    keys = jax.random.split(jax.random.key(0), seed_count)
    batch = jax.jit(jax.vmap(run) if form == "vmap" else lambda keys: lax.map(run, keys))
    return lambda: np.asarray(batch(keys))


def build_profit_sharing(task: rl.Task, slip: float, total_steps: int) -> Callable[[float, int], np.ndarray]:
    """Return a function of (decay, seed_count) that returns each seed's successes.

    Under vmap every seed would pay for every other's updates, so the seeds run one after another.
    """
    next_state, observation = jnp.asarray(task.next_state, jnp.int32), jnp.asarray(task.observation, jnp.int32)
    ended, cells = jnp.asarray(task.ending > 0), task.shape[0]

    def softmax(q: Array, temperature: Array) -> Array:
        return jax.nn.softmax(q / temperature[:, None])

    def learn_temperatures(q: Array, temperature: Array, counts: Array) -> Array:
        policy, totals = softmax(q, temperature), counts.sum(axis=1)
        slope = (policy[:, None, :] * (q[:, None, :] - q[:, :, None])).sum(axis=2) / temperature[:, None] ** 2
        weight = (counts[1] - counts[0]).reshape(cells, 4) / jnp.maximum(totals[1], 1)  # eqs. A7-A9, simplified
        sensitivity = jnp.abs(policy * slope).sum(axis=1)
        updated = jnp.maximum(temperature + (weight * slope).sum(axis=1) / sensitivity, 0.01)
        return jnp.where((sensitivity >= 1e-12) & (totals[1] > 0), updated, temperature)

    def share_profit(q: Array, temperature: Array, trajectory: Array, begin: Array, end: Array, decay: float) -> Array:
        gated = ((softmax(q, temperature) > 0.7) & (temperature[:, None] > 1)).ravel()

        def should_continue(carry: Any) -> Any:
            return (carry[1] >= begin) & ((carry[1] == end - 1) | ~gated[trajectory[carry[1]]])

        def add_credit(carry: Any) -> Any:
            q, t, credit = carry
            return q.at[trajectory[t]].add(credit, **UNCHECKED), t - 1, credit * decay

        return lax.while_loop(should_continue, add_credit, (q.ravel(), end - 1, 0.1))[0].reshape(cells, 4)

    def run(key: Array, decay: float) -> Array:
        draws = jax.random.bits(key, (total_steps,))

        def batch(carry: Any) -> Any:
            """Five episodes under one policy, in one loop. The trajectory holds the whole run."""
            q, temperature, trajectory, start, batches, successes, begin, end = carry
            bounds = softmax(q, temperature).cumsum(axis=1)[:, :3] * 2.0**20

            def take_step(carry: Any) -> Any:
                trajectory, t, state, first, episodes, lasts, success_bits = carry
                action = jnp.sum(draws[t] >> 12 >= bounds[observation[state]], dtype=jnp.int32)
                new_state = next_state[state, apply_slip(action, draws[t], slip)]
                is_over = ended[new_state] | (t + 1 - first == task.cap)
                trajectory = trajectory.at[t].set(4 * observation[state] + action, **UNCHECKED)
                lasts, success_bits = (
                    lasts.at[episodes].set(t + 1, **UNCHECKED),
                    success_bits | ended[new_state] << episodes,
                )
                state, first = jnp.where(is_over, task.start, new_state), jnp.where(is_over, t + 1, first)
                return trajectory, t + 1, state, first, episodes + is_over, lasts, success_bits

            initial = trajectory, start, task.start, start, 0, jnp.full(5, total_steps), 0
            trajectory, stop, *_, lasts, success_bits = lax.while_loop(
                lambda c: (c[4] < 5) & (c[1] < total_steps), take_step, initial
            )
            success, firsts = success_bits >> jnp.arange(5) & 1, jnp.append(start, lasts[:4])

            def count(t: Array, counts: Array) -> Array:
                return counts.at[success[jnp.sum(t >= lasts)], trajectory[t]].add(1.0, **UNCHECKED)

            temperature = learn_temperatures(
                q, temperature, lax.fori_loop(start, stop, count, jnp.zeros((2, cells * 4)))
            )
            lengths = jnp.where(success, lasts - firsts, total_steps)
            best = lengths.argmin()
            shorter = lengths[best] < jnp.where(end > begin, end - begin, total_steps)
            begin, end = jnp.where(shorter, firsts[best], begin), jnp.where(shorter, lasts[best], end)
            is_block_end = batches % 10 == 9
            q = lax.cond(is_block_end, lambda: share_profit(q, temperature, trajectory, begin, end, decay), lambda: q)
            return (
                q,
                temperature,
                trajectory,
                stop,
                batches + 1,
                successes + success.sum(),
                begin,
                jnp.where(is_block_end, begin, end),
            )

        tables = jnp.zeros((cells, 4)), jnp.full(cells, 0.3), jnp.zeros(total_steps, jnp.int32)
        return lax.while_loop(lambda carry: carry[3] < total_steps, batch, (*tables, 0, 0, 0, 0, 0))[5]

    compiled = jax.jit(run)
    return lambda decay, seed_count: np.array([compiled(jax.random.key(seed), decay) for seed in range(seed_count)])
