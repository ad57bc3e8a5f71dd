"""Events: a feed of what has happened, and webhooks that push it."""

from novikoff.events import recording
from novikoff.events.delivering import POLL_SECONDS, Courier
from novikoff.events.feed import first_number, last_number, number_events
from novikoff.events.routes import ROUTES
from novikoff.events.tables import Delivery, Event, Webhook
