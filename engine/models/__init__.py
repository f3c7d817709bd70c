"""Networks, priors, regularisers, and the twelve autoencoders as a table of those parts."""
