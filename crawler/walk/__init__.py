"""The steps of a visit: finding where a site starts, and spending its pages."""
