"""What an operator does around the nights: plan, check, watch, back up, expire and erase."""
