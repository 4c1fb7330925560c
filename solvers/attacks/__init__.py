"""Attacks on a fitted model: evasion, poisoning, backdoors, membership and extraction."""
