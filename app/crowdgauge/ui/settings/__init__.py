"""The page on which messages, links to other systems, and what is kept are set up."""
