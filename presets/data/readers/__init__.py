"""Reading a user's table: records → layout → grid → what each column means."""
