"""The MEDIA hotel manager: a summary POMDP over graphs of semantic frames."""
