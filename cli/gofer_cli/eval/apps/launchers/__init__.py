"""Scripts for the apps' own interpreter. Each fills its folder with data, then serves its app."""
