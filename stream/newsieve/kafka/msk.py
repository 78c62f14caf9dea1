"""Tokens for Amazon MSK's IAM access control, from AWS's own signer."""

import logging
import os
import re
from collections.abc import Callable

from newsieve.errors import BrokerError, ConfigurationError
from newsieve.kafka.reminders import Reminders

log = logging.getLogger(__name__)
_RENEWALS = Reminders()
_REGION = re.compile(r"\.([a-z]+(?:-[a-z]+)+-[0-9]+)\.amazonaws\.com")


def token_source(brokers: str) -> Callable[[str | None], tuple[str, float]]:
    """librdkafka calls it again before each token expires."""
    try:
        from aws_msk_iam_sasl_signer import MSKAuthTokenProvider
    except ImportError:
        raise ConfigurationError("AWS_MSK_IAM needs AWS's signer; install newsieve[msk]") from None
    found = _REGION.search(brokers)
    region = found[1] if found else os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
    if not region:
        raise ConfigurationError("the broker's name gives no AWS region; set AWS_REGION")

    def token(_: str | None) -> tuple[str, float]:
        try:
            signed, expiry_ms = MSKAuthTokenProvider.generate_auth_token(region)
        except Exception as error:  # botocore's, or an AttributeError if it finds no credentials
            cause = "none were found" if isinstance(error, AttributeError) else error
            raise BrokerError(f"cannot sign in to MSK; check the AWS credentials ({cause})") from None
        return signed, expiry_ms / 1000

    def renewed(config: str | None) -> tuple[str, float]:
        """The client would only say that this raised something. It asks again in ten seconds."""
        try:
            return token(config)
        except BrokerError as error:
            if _RENEWALS.is_due():
                log.warning("%s; still trying to renew the token", error)
            raise

    token(None)
    return renewed
