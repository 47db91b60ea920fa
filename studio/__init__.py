"""GOAP Studio: the Qt debugger for domains, searches and running games."""
