"""The copy mixture and the final top-k for one hypothesis. Both back ends compile this same function."""

import math
from typing import Any

from numpy import float32

# Keeps a score finite where a probability underflows.
LEAST_PROBABILITY = float32(2e-38)


def mix_row(
    row: int,
    owners: Any,
    slots: Any,
    attention: Any,
    state: Any,
    switch_column: int,
    shortlist: int,
    ids: Any,
    values: Any,
    log_totals: Any,
    wanted: int,
    best_ids: Any,
    best_values: Any,
) -> None:
    """Turn the row's candidates from logits into log probabilities, then move the `wanted` best into `best_ids`.

    `slots[sentence, position]` is that source word's place on the menu, or -1 past the sentence's end.
    """
    one = float32(1)
    menu_width, width = slots.shape[1], ids.shape[1]
    log_total = log_totals[row]
    for column in range(menu_width):
        if ids[row, column] >= shortlist:
            high, low = max(log_total, values[row, column]), min(log_total, values[row, column])
            log_total = high + math.log1p(math.exp(low - high))

    generating = one / (one + math.exp(min(-state[row, switch_column], float32(80))))
    for column in range(width):
        values[row, column] = generating * math.exp(min(values[row, column] - log_total, float32(0)))
    for position in range(menu_width):
        slot = slots[owners[row], position]
        if slot >= 0:
            values[row, slot] += (one - generating) * attention[row, position]
    for column in range(width):
        values[row, column] = math.log(max(values[row, column], LEAST_PROBABILITY))

    for column in range(menu_width, width):
        word = ids[row, column]
        on_menu = False
        for slot in range(menu_width):
            on_menu |= ids[row, slot] == word
        if on_menu:
            ids[row, column] = -1

    for rank in range(wanted):
        best, best_value = -1, float32(-math.inf)
        for column in range(width):
            if ids[row, column] >= 0 and values[row, column] > best_value:
                best, best_value = column, values[row, column]
        best_ids[row, rank], best_values[row, rank] = -1, best_value
        if best >= 0:
            best_ids[row, rank] = ids[row, best]
            ids[row, best] = -1
