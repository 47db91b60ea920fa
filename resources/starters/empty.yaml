goap: 1

facts:

actions:

goals:
