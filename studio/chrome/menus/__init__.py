"""Every command of the studio, a module a menu: its name, its keys, and when it can run."""
