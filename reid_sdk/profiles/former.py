"""Brings the default profile, as a gallery stored it before the shared network, up to the present one."""

from reid_sdk.profiles.profile import ChannelSettings, Profile

_FORMER_PATTERNS = ChannelSettings(weight=0.0, options={"vector": "classes"})


def up_to_date(stored: Profile) -> Profile:
    """It gains the default's newer channels, and keeps whatever its user chose. Any other profile stays as it is."""
    if stored.name != "default" or "headcount" in stored.channels:
        return stored
    default = Profile.load("default")
    kept = {name: one for name, one in stored.channels.items() if (name, one) != ("sae", _FORMER_PATTERNS)}
    scoring = stored.scoring.model_copy(update={"usual_kinds": default.scoring.usual_kinds})
    return stored.model_copy(update={"channels": default.channels | kept, "scoring": scoring})
