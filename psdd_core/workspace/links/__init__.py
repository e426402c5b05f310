"""Links to a workspace, and the migrations of older links. Start with `link`."""
