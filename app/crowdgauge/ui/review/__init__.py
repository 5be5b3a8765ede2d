"""The page on which a recording is analysed and looked through."""
