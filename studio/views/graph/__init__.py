"""The Graph page: a domain's actions, facts and goals, with the current plan highlighted."""
