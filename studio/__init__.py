"""The desktop debugger."""
