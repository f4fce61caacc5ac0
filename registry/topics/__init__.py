"""Topics: yes-or-no taxonomies that an analyst starts from a few words, and that the store keeps."""
