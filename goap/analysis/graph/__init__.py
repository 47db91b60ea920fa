"""The graph of a domain's actions, facts and goals: building, filtering, layout and export."""
