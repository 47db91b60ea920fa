"""The views of the search debugger."""
