-- One row per name that services of several namespaces share, with the applications that it stands for.
select
    service,
    list_sort(list(distinct application)) as applications
from otlp.services
group by service
having bool_or(application != service)
