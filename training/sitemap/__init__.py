"""Learn the weights of the sitemap's default method."""
