"""From a name to a Site: DNS, politeness, HTTP, robots.txt, reading pages, parking."""
