"""Questions about one topic, answered from its entries. No I/O, and no clock."""
