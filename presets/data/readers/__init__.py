"""Read a user's table: bytes → records → header and footer → grid of cells → column types."""
