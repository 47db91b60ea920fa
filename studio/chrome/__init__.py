"""What surrounds the views: commands, menus, the toolbar and the notice."""
