"""Made-up sites in the markup of common CMSs and generators, with their true structure and no breadcrumbs."""
