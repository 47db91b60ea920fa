"""What the user can do: one module for each menu, and the toolbar, dialogs and command palette."""
