"""Values as pages write them: read and written alike live, on replay and by exported scripts."""
