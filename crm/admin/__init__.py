from crm.admin.leads import LeadAdmin
from crm.admin.loyalty import ScoreChangeAdmin

__all__ = ["LeadAdmin", "ScoreChangeAdmin"]
