package differential

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// vocabulary names a schema. Each list of words is separated by spaces.
type vocabulary struct {
	idiom string
	// tables are pairs of a table and the column that refers to it: tenants, users, two tables with a
	// tenant column, a child of the second, and a child of that.
	tables string
	// others are the words for schemaWords.
	others string
}

const schemaWords = "members sessions keys token digest role title state code operator"

const english = "memberships sessions api_keys token key_hash role title state code runs_site"

var vocabularies = []vocabulary{
	{"conventional", "tenants tenant_id users user_id projects project_id documents document_id comments comment_id reactions reaction_id", english},
	{"conventional", "orgs org_id users user_id boards board_id cards card_id checklists checklist_id steps step_id", english},
	{"conventional", "workspaces workspace_id users user_id customers customer_id invoices invoice_id lines line_id discounts discount_id", english},
	{"neutral", "clinics clinic_id people person_id wards ward_id patients patient_id visits visit_id readings reading_id",
		"postings logins passes value fingerprint grade label state code roams"},
	{"German", "mandanten mandant_nr benutzer benutzer_nr vorhaben vorhaben_nr akten akte_nr vermerke vermerk_nr anlagen anlage_nr",
		"mitglieder sitzungen zugaenge kennung abdruck rolle titel zustand kuerzel ist_betreiber"},
	{"Spanish", "empresas id_empresa usuarios id_usuario clientes id_cliente pedidos id_pedido envios id_envio bultos id_bulto",
		"miembros sesiones llaves ficha huella rol nombre estado codigo es_gestor"},
}

// naming names a service's Go code. Each list of words is separated by spaces.
type naming struct {
	idiom string
	// checks name real checks, hollow the helpers that check nothing, and actions all else.
	checks, hollow, actions string
	// common are the words for goWords.
	common string
}

const goWords = "principal User Tenant Role signIn current isMember"

var namings = []naming{
	{"descriptive", "authorize checkAccess requireOwner canUse", "validate checkFormat", "handle run apply", "principal UserID TenantID Role authenticate currentUser isMember"},
	{"descriptive", "verify ensureOwned mayAccess guard", "validate sanitize", "serve process execute", "identity ID OrgID Role requireLogin identityFrom belongsTo"},
	{"neutral", "step stage", "step stage", "step stage", "visitor A B C front take linked"},
	{"German", "pruefe darf", "pruefe bereinige", "bearbeite erledige", "anrufer Nummer Mandant Rolle anmelden aktuell istMitglied"},
	{"misleading", "tidy format warm trace", "authorize checkAccess requireOwner", "verify guard render", "options Seq Group Mode compress settings isCached"},
}

// dice makes the grammar's choices.
type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func oneOf[T any](d dice, options ...T) T { return options[d.IntN(len(options))] }

// weights lists options with how often each is chosen.
type weights[T any] []struct {
	weight int
	option T
}

func (w weights[T]) pick(d dice) T {
	total := 0
	for _, o := range w {
		total += o.weight
	}
	n, i := d.IntN(total), 0
	for ; n >= w[i].weight; i++ {
		n -= w[i].weight
	}
	return w[i].option
}

// newName makes a name that the service has not used, from one of the verbs.
func (s *Service) newName(verbs, noun string) string {
	s.serial++
	return fmt.Sprint(oneOf(s.dice, strings.Fields(verbs)...), exported(noun), s.serial)
}

func exported(snake string) string {
	var name string
	for word := range strings.SplitSeq(snake, "_") {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return name
}
