"""From a site's pages to the tree that its owner had in mind."""
