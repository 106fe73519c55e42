package conventions

// The words before the _id of an owner column, and those that say what a table holds.
var (
	// Tenant always names a tenant.
	Tenant = &Convention{Facts: "tenant workspace org organization organisation"}
	// Group names a tenant unless its own table belongs to someone else.
	Group = &Convention{Facts: "team account company"}
	// Holder names the person whose row it is.
	Holder = &Convention{Facts: "user owner owneruser ownedby"}
	// Creator names the person who made the row.
	Creator = &Convention{Facts: "creator creatoruser createdby createdbyuser author authoruser"}
	// Party names a person who is the owner only of a row that nobody else owns.
	Party = &Convention{Facts: "recipient receiver sender uploader uploadedby"}
	// Bystander names a person who merely deals with a row.
	Bystander = &Convention{Facts: "assignee assigned reviewer approver inviter invitee actor editor modifier updater by"}
	// Editor names whoever has last changed a row.
	Editor = &Convention{Facts: "{updated,modified,changed,edited}by"}
	// Person is a further name for whoever signs in.
	Person = &Convention{Facts: "username subject sub uid member person profile employee student player"}
	// StoredIdentity is a name, other than a key, under which an identity is stored.
	StoredIdentity = &Convention{Facts: "user owner creator author username subject sub namespace realm"}
	// Contact describes a person, and is often data about someone else.
	Contact = &Convention{Facts: "name email mail phone login title"}
	// Incidental is what a principal carries besides its identity.
	Incidental = &Convention{Facts: `permission scope session token key request trace device nonce jti exp iat iss issuer aud
		audience version ip city theme category avatar image picture default preferred`}
	// SharedList names a list that all tenants share.
	SharedList = &Convention{Facts: "status state type kind level priority severity role plan currency country region language locale timezone provider"}
	// Member marks a table of memberships.
	Member = &Convention{Facts: "member membership collaborator", Guesses: "participant"}
	// Roster marks a table that lists the people who have to do with a parent row.
	Roster = &Convention{Facts: `member membership collaborator participant subscriber watcher assignee assigned share invite
		invitation invitee grant permission perm access acl user role admin owner manager moderator facilitator leader
		maintainer contributor editor reviewer approver guest recipient mention`}
	// Right names what a member may do.
	Right = &Convention{Facts: "role permission perm right privilege admin access acl policy rule grant scope"}
	// Settings marks a table that may hold the server's own settings.
	Settings = &Convention{Guesses: "{,app,auth,server,site,system}{config,configuration,setting}$", Except: "tenant workspace org organization team company user"}
)

// Keys and references.
var (
	// OwnKey is a row's key, whatever its table.
	OwnKey = &Convention{Facts: "id uid uuid guid ulid xid externalid publicid shortid refid rowid ctid"}
	// KeyLike may pick one row, though the schema does not say so.
	KeyLike = &Convention{Guesses: "{id,uid,uuid,key,hash,digest,token,ref,slug,handle,code,sha,sha1,sha256}$"}
	// Relation may stand before a table's name in a column that refers to it, as in parent_issue_id.
	// Another word before a text key, as in stripe_customer_id, usually marks a key of some other system.
	Relation = &Convention{Facts: `parent child source target related root from to original previous prev next last first
		current default primary linked base active old new owner by main origin destination`}
	// Login is what a person signs in by, in any table.
	Login = &Convention{Facts: "{email,username}$ ^{mail,login}$ {user,primary,contact}email$"}
	// UserLogin is the same in the table of users, and TenantLogin in that of tenants.
	UserLogin   = &Convention{Facts: "login handle subject sub phone name nickname"}
	TenantLogin = &Convention{Facts: "slug subdomain domain cname host hostname customdomain handle"}
	// UserClaim is a principal's ID as a person.
	UserClaim = &Convention{Facts: "^{userid,sub,subject}$"}
	// Expiry is the time after which a row is of no use.
	Expiry = &Convention{Facts: "expire expired expiry expiration expiresat deadline validuntil lease leased"}
)

const (
	digests = "{,hash,hashed,digest,sha256,prefix}"
	// tokenKinds are also found with no break before "token", since SQL folds accessToken to lower case.
	tokenKinds  = "{,access,refresh,auth,api,session,reset,invite,verification,share,csrf,bearer,id}"
	secretKinds = `{api,access,secret,session,invite,invitation,verification,reset,share,magic,auth,authorization,confirmation,` +
		`activation,license,cancel,recovery,unsubscribe,confirm,verify,login,device,backup}`
)

// Secrets.
var (
	// Secret is a column whose values cannot be guessed.
	Secret = &Convention{
		Facts:  tokenKinds + "token" + digests + "$ {secret,nonce,otp,jti}" + digests + "$ " + secretKinds + "{key,code}" + digests + "$ {key,code}{hash,digest,sha256,prefix}$ hashed{key,code}$",
		Except: "{page,pagination,max,total,input,output,prompt,completion}token",
	}
	// CredentialTable holds a secret under one of the plainer names of CredentialColumn.
	CredentialTable  = &Convention{Facts: "session token invite invitation verification share reset credential key login magic otp state code challenge", Except: "value$"}
	CredentialColumn = &Convention{Facts: "^{hash,hashed,digest,sha1,sha256,sha512,selector,credid,credentialid,sid}$", Guesses: "^{code,key,state,value,text,prefix,link}$"}
	// SessionTable holds rows that say who the caller is.
	SessionTable = &Convention{Facts: "session token apikey credential"}
	// OneTimeTable holds a step that waits for its key to come back, in a link or from an identity provider.
	OneTimeTable = &Convention{Guesses: "reset verification verify confirmation activation emailchange nonce challenge oauthstate magic recovery"}
	// ShareTable holds links, each of which opens one row.
	ShareTable = &Convention{Facts: "share link"}
	// Password is a stored secret that the caller's own is compared with, and that no row is found by.
	Password = &Convention{
		Facts:   "{password,passwd,passphrase,passcode,verifier}" + digests + "$ {hashed,encrypted}password$",
		Guesses: "^{pin,code,state,key,hash,signature}$ {pin,pass}hash$",
	}
	// Credential is a value by which a caller proves who it is. A guess counts only in a cookie or header.
	Credential = &Convention{
		Facts:   "authorization " + tokenKinds + "token secret apikey password passwd signature basicauth bearer jwt",
		Guesses: "session sessionid sid key$ auth",
		Except:  "{page,pagination,next,csrf,xsrf,max}token idempotency",
	}
	// BearerHeader carries nothing but the request's credential.
	BearerHeader = &Convention{Facts: "^{,x}{authorization,apikey,authtoken,accesstoken,apitoken}$"}
	// Handshake is a value that the server hands to an identity provider, and gets back.
	Handshake = &Convention{Facts: "^{state,relaystate,nonce,ticket}$"}
	// Private is a column that no response may carry.
	Private = &Convention{Facts: "password passwordhash hashedpassword passworddigest encryptedpassword internalnote internalnotes"}
)

// Marks on principals and rows.
var (
	// Operator marks someone who runs the whole installation.
	Operator = &Convention{
		Facts: `super{user,admin,administrator} {admin,operator,root}{email,mail,userid,list}$ {admin,operator,root}users$
			{platform,system,sys,site,global,instance,server,root,cluster,installation}{admin,administrator,operator,owner,staff}`,
		Guesses: "staff auditor operator root super platform system internal support sudo god global master ^{,role}host$",
	}
	// Bypass is a setting or a role by which a database lets every tenant's rows through.
	Bypass = &Convention{Guesses: "bypass bypassrls servicerole isstaff"}
	// Admin marks an operator where users are the only owners, and elsewhere perhaps only a tenant's administrator.
	Admin = &Convention{Facts: "admin administrator isadmin ^{,role}host$"}
	// OrdinaryRole is that of someone who only uses the service.
	OrdinaryRole = &Convention{Guesses: "^{,role}{user,customer,client}$"}
	// Status is a state of a user or a row that gives nobody a right.
	Status = &Convention{Facts: `active activated enabled disabled verified confirmed approved valid deleted archived banned blocked
		suspended locked revoked expired pending done completed paid closed read seen used accepted draft onboarded mfa totp
		authenticated loggedin signedin ok found exist pinned primary default latest current merged resolved finished cancel{,l}ed sent`}
	// Public marks a row that is open to everyone.
	Public = &Convention{Facts: "^{,is}{public,shared,published,global,system,builtin,visibility}$", Guesses: "^{,is}private$"}
	// Closed is a value of such a mark that stops short of everyone.
	Closed = &Convention{Facts: "private hidden secret internal restricted personal"}
	// Permission is a scope, role or permission.
	Permission = &Convention{Facts: "scope permission perm privilege capability entitlement role admin administrator ^can ^may"}
	// ClaimedFlag and ClaimedRole are what a caller should not be able to say of itself, and HighRole is
	// a value of the second that is worth claiming.
	ClaimedFlag = &Convention{Facts: "^{,x}{,user,caller,actor}{,is,as}{admin,administrator,superuser,superadmin,staff,root,privileged}$"}
	ClaimedRole = &Convention{Facts: "^{,x}{,user,caller,actor,my}{role,scope,permission}$"}
	HighRole    = &Convention{Facts: "admin administrator super superuser superadmin owner root staff manager editor write"}
)

// Functions, context keys and variables.
var (
	// Check is a function that may decide on access. It is asked only of code that is not followed, and
	// of a function that says yes to a caller whom it does not know.
	Check = &Convention{
		Guesses: `authorize authorise authorized authorised authorization authz allow allowed permit permitted permission access
			scope member guard policy enforce can may gate owns belong ^check ^require ^has`,
		Except: "limit quota throttle rate ban banned block blocked deny denied revoke revoked suspended missing lack skip need disallow record log touch cache",
	}
	// Action starts the name of a library's call that does some work, and is no check.
	Action = &Convention{Facts: "^{put,upload,download,send,publish,notify,enqueue,push,write,create,insert,update,delete,remove,copy,clone,open,generate}"}
	// SignInRoute names a step that comes before there is a principal, and SetupRoute one before there is any tenant.
	SignInRoute = &Convention{Guesses: `login logon signin signup register registration auth oauth oauth2 oidc saml sso callback passkey webauthn
		verify confirm activate forgot reset recover unsubscribe public`}
	SetupRoute = &Convention{Guesses: "setup bootstrap ^{,api}install$"}
	// Question starts the name of a function that tests something.
	Question = &Convention{Facts: "^{is,require,check,ensure,must,assert,has,verify}"}
	// Verifier may verify a token.
	Verifier = &Convention{Guesses: "verify verifier valid validate introspect authenticate check parse userinfo review"}
	// IdentitySource is a library's function or type that says who the caller is.
	IdentitySource = &Convention{Facts: `session claim principal identity authenticate authenticated authenticator currentuser verify verifier
		introspect {user,userid,tenant,tenantid,token,tokeninfo,subject,auth,jwt}from {auth,jwt,jwtauth}{from,get}{,context}`}
	// IdentityKey is one under which an authentication library keeps what it has verified, and
	// PlumbingKey one under which a program keeps something else.
	IdentityKey = &Convention{Facts: "user claim token principal auth session identity subject account actor viewer caller"}
	PlumbingKey = &Convention{Facts: "tx transaction db dbkey txkey conn connection querier pool logger log trace tracer span requestid locale lang language"}
	// Identity is a claim without which a caller is unknown.
	Identity = &Convention{Facts: "^{sub,subject,azp,cid,claims,token,principal,identity,caller}$ client clientid ^{app,user,account,role,scope}{,id}$"}
	// Nobody is an identity that owns nothing.
	Nobody = &Convention{Facts: "anon anonymous guest nobody none unknown public"}
	// Default is a value to fall back on.
	Default = &Convention{Facts: "default fallback"}
	// Audience is the claim that says whom a token is for.
	Audience = &Convention{Facts: "^{aud,audience,resource}$"}
	// ReadOnlyMode is a switch that keeps tools from writing.
	ReadOnlyMode = &Convention{Facts: "readonly allowwrite"}
	// Version tells a cache's stale entries from its fresh ones.
	Version = &Convention{Facts: "version epoch generation ^gen$ revision ^rev$ expire expiry expired expiration ttl deadline updatedat ^{now,since,until}$"}
	// Grant marks a table that says what a person belongs to or may do.
	Grant = &Convention{Facts: `member membership collaborator participant permission role acl grant access
		{user,users,account,accounts}{org,organization,team,workspace,tenant}
		{org,organization,organisation,team,workspace,tenant}{,s}{user,account}`}
)
