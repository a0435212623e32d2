"""Every metric. No label holds what a tenant chooses, so the number of series is bounded."""

from opentelemetry.metrics import Histogram, Meter

_QUICK_S = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
_SLOW_S = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 600, 1800, 3600)


class Metrics:
    def __init__(self, meter: Meter) -> None:
        def seconds(name: str, about: str, bounds: tuple[float, ...]) -> Histogram:
            return meter.create_histogram(
                name, "s", about, explicit_bucket_boundaries_advisory=bounds
            )

        count, level = meter.create_counter, meter.create_gauge

        self.api_request = seconds("gofer.api.request", "Until a reply begins", _QUICK_S)
        self.bus_request = seconds("gofer.bus.request", "Handling another service's call", _QUICK_S)

        self.runs = count("gofer.runs", "", "Runs that ended")
        self.run_duration = seconds("gofer.run.duration", "From a run's start to its end", _SLOW_S)
        self.run_queued = seconds("gofer.run.queued", "From acceptance to the start", _SLOW_S)
        self.webhooks = count("gofer.webhooks", "", "Attempts to deliver a webhook")

        # Each orchestrator reports these for the whole deployment: take their maximum.
        self.open_runs = level("gofer.open_runs", "", "Runs that haven't ended")
        self.open_pauses = level("gofer.open_pauses", "", "Questions that wait for a person")
        self.browser_waiters = level("gofer.browser.waiters", "", "Runs and items with no browser")

        self.browser_sessions = level("gofer.browser.sessions", "", "Browsers that a worker holds")
        self.browser_slots = level("gofer.browser.slots", "", "Runs that a worker can hold")

        self.model_calls = count("gofer.model.calls", "", "Prompts that were answered or failed")
        self.model_duration = seconds("gofer.model.duration", "Until a model's answer", _SLOW_S)
        self.model_tokens = count("gofer.model.tokens", "", "Tokens that were paid for")
        self.model_cost = count("gofer.model.cost_usd", "", "Of models with a known price")
