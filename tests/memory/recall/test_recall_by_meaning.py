"""With the real embedder, on short and careless messages. The dialogues and their labels are model-written."""

CHAT = {
    "en": [
        ["hey", "hi! how was ur day", "meh", "the dentist took out a molar", "ouch, get well", "thx"],
        ["guess what", "what??", "we got a puppy!!", "aww whats his name", "biscuit", "lol cute"],
        ["cant come tmrw", "why not", "starting at the bakery, 5am shifts", "congrats tho", "ya", "see u"],
    ],
    "ru": [
        ["привет", "привет, как ты", "да так", "ногу подвернул на катке", "ох, выздоравливай", "спс"],
        ["слушай", "что?", "мы котёнка взяли))", "как назвали?", "плюшка", "ахах мило"],
        ["завтра не смогу", "почему", "устроился водителем автобуса", "поздравляю", "ага", "до связи"],
    ],
    "pt": [
        ["oi", "oi, td bem?", "mais ou menos", "peguei uma gripe forte", "melhoras", "vlw"],
        ["adivinha", "o q?", "comprei um violão usado", "quanto foi?", "300 reais", "kkk barato"],
        ["amanhã n dá", "pq", "vou me mudar pro Recife", "que legal", "sim", "até"],
    ],
}
QUESTIONS = {
    "en": {
        "what happened to my tooth?": "0-3",
        "what is my dog called?": "1-4",
        "what is my new job with bread?": "2-2",
    },
    "ru": {"какая у меня была травма?": "0-3", "как зовут моего кота?": "1-4", "на каком транспорте я работаю?": "2-2"},
    "pt": {"que doença eu tive?": "0-3", "qual foi o preço do instrumento?": "1-4", "em que cidade moro?": "2-2"},
}
ROLES = ["user", "assistant", "user", "user", "assistant", "user"], ["user", "assistant"] * 3


def test_a_paraphrase_finds_the_message_in_each_language(real_embedder, store, found, run_jobs):
    for language, sittings in CHAT.items():
        for day, texts in enumerate(sittings):
            roles = ROLES[bool(day)]
            messages = [{"id": f"{day}-{at}", "role": roles[at], "text": text} for at, text in enumerate(texts)]
            store(*messages, user=language, at=f"2024-0{day + 1}-01T10:00")
    run_jobs()

    missed = {
        question: best
        for language, questions in QUESTIONS.items()
        for question, evidence in questions.items()
        if evidence not in (best := found(question, limit=5, user=language))
    }
    assert missed == {}
