"""What a bot says in answer to /memory, /export and /forget."""

from forjbot_core.text import Phrase

ABOUT_MEMORY = Phrase(
    en="show what I know about you", ru="показать, что я о вас знаю", pt="mostrar o que sei sobre você"
)
ABOUT_EXPORT = Phrase(en="get all of your data", ru="получить все ваши данные", pt="receber todos os seus dados")
ABOUT_FORGET = Phrase(en="erase all of your data", ru="стереть все ваши данные", pt="apagar todos os seus dados")

FACTS = Phrase(en="What I know about you:", ru="Что я о вас знаю:", pt="O que sei sobre você:")
NO_FACTS = Phrase(
    en="I have noted no facts about you.",
    ru="Фактов о вас у меня не записано.",
    pt="Não anotei nenhum fato sobre você.",
)
SUMMARY = Phrase(
    en="Our conversation so far: {summary}",
    ru="О чём мы говорили: {summary}",
    pt="A nossa conversa até agora: {summary}",
)
CONTACTS = Phrase(
    en="The contact details you left: {contacts}",
    ru="Контакты, которые вы оставили: {contacts}",
    pt="Os contatos que você deixou: {contacts}",
)
STORED = Phrase(
    en="Messages stored: {count}. Send /export to get all of your data, or /forget to erase it.",
    ru="Сохранено сообщений: {count}. Отправьте /export, чтобы получить свои данные, или /forget, чтобы стереть их.",
    pt="Mensagens guardadas: {count}. Envie /export para receber todos os seus dados, ou /forget para apagá-los.",
)
EXPORT = Phrase(
    en="Here is everything I hold about you.",
    ru="Вот всё, что я о вас храню.",
    pt="Aqui está tudo o que guardo sobre você.",
)
CONFIRM = Phrase(
    en="This erases our whole conversation and everything I know about you, and cannot be undone. "
    "To go ahead, reply “yes” or send: /forget confirm",
    ru="Я сотру всю нашу переписку и всё, что знаю о вас. Отменить это будет нельзя. "
    "Чтобы продолжить, ответьте «да» или отправьте: /forget confirm",
    pt="Isto apaga toda a nossa conversa e tudo o que sei sobre você, e não pode ser desfeito. "
    "Para continuar, responda “sim” ou envie: /forget confirm",
)
ERASED = Phrase(
    en="Done. I have erased everything I held about you.",
    ru="Готово. Все ваши данные стёрты.",
    pt="Pronto. Apaguei tudo o que guardava sobre você.",
)
ONLY_IN_PRIVATE = Phrase(
    en="That is about your own data, so please send it to me in a private chat.",
    ru="Эта команда касается ваших личных данных, поэтому отправьте её мне в личные сообщения.",
    pt="Esse comando trata dos seus dados pessoais, então envie-o para mim em uma conversa privada.",
)
