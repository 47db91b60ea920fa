"""The agents of the simulation, and what each is doing."""
