-- Every name by which --config can mean a service: its bare name, and that with its namespace.
select distinct unnest([service, service_namespace || '/' || service]) as name
from otlp.services
