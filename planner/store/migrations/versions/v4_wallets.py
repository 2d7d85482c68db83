"""Named wallets: a request to link one carries the name."""

import sqlalchemy as sa
from alembic import op

revision = "4"
down_revision = "3"


def upgrade() -> None:
    op.add_column("connections", sa.Column("name", sa.Text))
