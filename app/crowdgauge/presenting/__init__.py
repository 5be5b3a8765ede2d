"""Words, order and colours, the same in the window, in reports and in messages. No Qt here."""
