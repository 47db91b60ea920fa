"""A settlement of foresters and smiths: travel, targets that change, held goals and groups.

`world` is the game, and knows nothing of planning. `game` connects it to the agents.
"""
