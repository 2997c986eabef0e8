"""Varied texts: some to measure the range of a model's activations on, others to check the result."""

_PASSAGES = [
    "Доставка по городу занимает один рабочий день, в другие регионы — от трёх до семи. Заказ можно оплатить картой "
    "на сайте, наличными курьеру или по счёту. Если товар не подошёл, верните его в течение 14 дней в целой упаковке.",
    "The pump must be drained before the first frost. Close the inlet valve, remove the plug under the housing and "
    "let the water run out. A motor that hums but does not turn usually has a blocked impeller or a failed capacitor.",
    "A matrícula pode ser trancada por até dois semestres, mediante pedido à secretaria. O estudante que faltar a mais "
    "de 25% das aulas será reprovado, qualquer que seja a sua nota. Os casos omissos são decididos pelo conselho.",
    "## Decision\nSessions are kept in PostgreSQL instead of Redis.\n\n**Consequences:** one service fewer to run; "
    "`clearsessions` has to run daily.\n\ndef expire(now):\n    return Session.objects.filter(until__lt=now).delete()",
    "Артикул | Название | Опт | Розница\nKX-2071 | Кран шаровой 1/2 | 310,00 | 425,50\nKX-2090 | Фильтр | 780 | 990",
    "Inflammation of the airways was reduced in treated mice (p < 0.01), although the expression of the receptor did "
    "not change. These results suggest that the protein acts on T cells indirectly, through the gut microbiota.",
    "В 1703 году в устье реки заложили крепость, вокруг которой вырос город. Через девять лет туда перенесли столицу, "
    "и на два столетия он стал главным портом, а также центром науки и искусства огромной страны.",
    "Ontem fui ao médico por causa das costas e ele mandou fazer fisioterapia. Minha irmã vem do Porto no sábado, "
    "então queria remarcar a entrega para a semana que vem, de preferência à tarde. Pode ser?",
]

CALIBRATION = [
    *_PASSAGES,
    " ".join(reversed(_PASSAGES[:4])),
    "Здравствуйте! Сколько стоит установка?",
    "ок, спасибо",
    "у меня двое детей и собака",
    "Who won the championship in 1998?",
    "how do I reset my password",
    "I finally finished the painting last weekend 🎨",
    "Qual é o prazo de garantia?",
    "bom dia, vcs abrem no domingo?",
    "¿Dónde está la estación de tren más cercana?",
    "Die Rechnung wurde zweimal abgebucht.",
    "请问这个产品什么时候发货？",
    "أين يمكنني شراء التذاكر؟",
    "+1 555 0100, order #48213, 2024-05-17",
]

CHECK = [
    "Можно ли вернуть товар без чека?",
    "перезвоните мне завтра после обеда",
    "Котёл отключается, когда давление в системе падает ниже 0,8 бар. Откройте кран подпитки и дождитесь, пока "
    "стрелка манометра вернётся в зелёную зону, затем нажмите кнопку сброса.",
    "What is the tallest mountain in Africa?",
    "retry failed webhooks with exponential backoff",
    "Glaciers form where more snow falls in winter than melts in summer. Over centuries the layers are pressed into "
    "ice, which creeps downhill under its own weight and carves wide valleys out of the rock.",
    "Quanto custa o frete para Salvador?",
    "nao consigo entrar na minha conta",
    "O contrato tem duração de doze meses e renova-se automaticamente, salvo aviso por escrito com trinta dias de "
    "antecedência. O reajuste anual segue o índice oficial de preços.",
    "ZR-5530 220V 1.5kW",
    "thanks!",
    "Je voudrais réserver une table pour quatre personnes.",
]
