from typing import Any

from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.functional import SimpleLazyObject
from drf_spectacular.contrib.knox_auth_token import KnoxTokenScheme
from knox import auth
from knox.crypto import hash_token
from knox.models import AuthToken
from rest_framework.exceptions import AuthenticationFailed

from benchsite.accounts.models import User

# Plain SQL, because building this query would be a twentieth of a small request's work.
_HOLDER = """
    SELECT holder.* FROM accounts_user AS holder
    JOIN knox_authtoken AS token ON token.user_id = holder.id
    WHERE token.digest = %s AND (token.expiry IS NULL OR token.expiry > %s) AND holder.is_active
"""


class TokenAuthentication(auth.TokenAuthentication):  # type: ignore[misc]
    def authenticate_credentials(self, token: bytes) -> Any:
        # Knox fails with a server error on a token that was pasted with a stray character.
        if not token.isalnum():
            raise AuthenticationFailed("Invalid token.")
        # Knox would load all of the user's tokens for each request; it is left the refusals.
        digest = hash_token(token.decode())
        for user in User.objects.raw(_HOLDER, [digest, timezone.now()]):
            return user, SimpleLazyObject(lambda: get_object_or_404(AuthToken, digest=digest))
        return super().authenticate_credentials(token)


class TokenScheme(KnoxTokenScheme):  # type: ignore[no-untyped-call]
    target_class = f"{__name__}.TokenAuthentication"
