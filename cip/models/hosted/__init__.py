"""Calls models that speak the OpenAI protocol: paid services, and servers of your own."""
