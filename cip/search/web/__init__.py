"""Implements `cip.search.results.Provider` for search services on the web."""
