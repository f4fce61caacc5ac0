"""Reports. `figures` defines their structures, `build` fills them from the store, and `render` prints them."""
