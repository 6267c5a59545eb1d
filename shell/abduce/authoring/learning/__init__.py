"""Learns a knowledge base from labelled cases."""
